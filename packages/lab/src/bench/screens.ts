import { type BrowserContext, chromium, type Page } from "@playwright/test";
import { findOnPath } from "../system/search-path.ts";
import { type Bench, percentile, type Result } from "./measurement.ts";

const TURNS = 5;
const POINTING_MS = 300;
const LONGEST_WAIT_MS = 30_000;
const CHART = "main figure svg g path";
const ROW = 'main a[href^="/queries/"]';

type Timings = Record<"coldMs" | "interactiveMs" | "navigationMs" | "keyNavigationMs" | "suddenNavigationMs", number>;

interface Screen {
  path: string;
  /** Its useful content: all of these are there, and nothing is still loading. */
  shows: string[];
  /** The screen that links to it. */
  from: string;
}

function screensOf(queryId: number | undefined, nodeId: number): Record<string, Screen> {
  return {
    Overview: { path: "/", shows: [CHART], from: "/settings" },
    Queries: { path: "/queries", shows: [CHART, ROW], from: "/settings" },
    Query: { path: `/queries/${queryId}`, shows: [CHART], from: "/caches" },
    Caches: { path: "/caches", shows: [ROW], from: "/settings" },
    Fleet: { path: "/fleet", shows: ['main a[href^="/fleet/"]'], from: "/settings" },
    Node: { path: `/fleet/${nodeId}`, shows: [CHART], from: "/fleet" },
    Compare: { path: "/compare", shows: [ROW], from: "/settings" },
    Alerts: { path: "/alerts", shows: [], from: "/settings" },
    Activity: { path: "/activity", shows: [], from: "/settings" },
    Settings: { path: "/settings", shows: [], from: "/activity" },
  };
}

/** The page's own clock once a frame has painted the screen. Its security policy rules out `waitForFunction`. */
function shownAt(page: Page, { path, shows }: Screen): Promise<number> {
  return page.evaluate(`new Promise((resolve, reject) => {
    setTimeout(reject, ${LONGEST_WAIT_MS}, new Error("${path} did not show its content."));
    const isShown = () =>
      location.pathname === "${path}" &&
      ${JSON.stringify(["h1", ...shows])}.every((selector) => document.querySelector(selector)) &&
      !document.querySelector("[role=status][aria-label=Loading], main [aria-busy=true]");
    const afterPaint = () => scheduler.postTask(() => resolve(performance.now()), { priority: "user-blocking" });
    const look = () => (isShown() ? afterPaint() : requestAnimationFrame(look));
    requestAnimationFrame(look);
  })`);
}

/** A page asks for its live updates as soon as its scripts have taken over. */
async function timeCold(context: BrowserContext, screen: Screen): Promise<{ coldMs: number; interactiveMs: number }> {
  await using page = await context.newPage();
  const live = page.waitForResponse("**/api/trpc/live*");
  await page.goto(screen.path, { waitUntil: "commit" });
  const coldMs = await shownAt(page, screen);
  const { startTime } = (await live).request().timing();
  return { coldMs, interactiveMs: startTime - Number(await page.evaluate("performance.timeOrigin")) };
}

/** A person takes a moment between reaching a link and pressing it. A sudden press gives the page no such start. */
async function timeNavigation(
  context: BrowserContext,
  screen: Screen,
  by: "pointer" | "key" | "sudden",
): Promise<number> {
  await using page = await context.newPage();
  await Promise.all([page.waitForResponse("**/api/trpc/live*"), page.goto(screen.from)]);
  const link = page.locator(`a[href="${screen.path}"], a[href^="${screen.path}?"]`).locator("visible=true").first();
  await page.evaluate("addEventListener('click', (event) => { window.clickedAt = event.timeStamp; }, true)");
  if (by === "pointer") await link.hover();
  if (by === "key") await link.focus();
  await page.waitForTimeout(POINTING_MS);
  const [atMs] = await Promise.all([shownAt(page, screen), by === "pointer" ? link.click() : link.press("Enter")]);
  return atMs - Number(await page.evaluate("window.clickedAt"));
}

/** Each screen over the month's data: cold, with an empty browser cache, and then from a click on another screen. */
export async function measureScreens(bench: Bench): Promise<Result> {
  const { product, workload } = await bench.month();
  const executablePath = process.env.CHROMIUM_BIN || findOnPath("chromium") || findOnPath("google-chrome") || undefined;
  await using browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
  const options = { baseURL: product.url, viewport: { width: 1440, height: 900 } };
  const login = await browser.newContext(options);
  await login.request.post("/api/auth/sign-in/email", {
    data: product.admin,
    headers: { origin: product.url },
    failOnStatusCode: true,
  });
  const storageState = await login.storageState();

  const screens: Record<string, Timings> = {};
  const cachedId = workload.shapes.find(({ hitRatio }) => hitRatio > 0)?.queryId;
  for (const [name, screen] of Object.entries(screensOf(cachedId, workload.proxyId))) {
    const turns: Timings[] = [];
    for (let turn = 0; turn < TURNS; turn++) {
      await using context = await browser.newContext({ ...options, storageState });
      turns.push({
        ...(await timeCold(context, screen)),
        navigationMs: await timeNavigation(context, screen, "pointer"),
        keyNavigationMs: await timeNavigation(context, screen, "key"),
        suddenNavigationMs: await timeNavigation(context, screen, "sudden"),
      });
    }
    const median = (field: keyof Timings): number =>
      percentile(
        turns.map((turn) => turn[field]),
        0.5,
      );
    screens[name] = {
      coldMs: median("coldMs"),
      interactiveMs: median("interactiveMs"),
      navigationMs: median("navigationMs"),
      keyNavigationMs: median("keyNavigationMs"),
      suddenNavigationMs: median("suddenNavigationMs"),
    };
  }
  const slowest = (field: keyof Timings): number => Math.max(...Object.values(screens).map((each) => each[field]));
  return {
    keys: {
      screenColdMs: slowest("coldMs"),
      screenNavigationMs: Math.max(slowest("navigationMs"), slowest("keyNavigationMs")),
    },
    details: { browser: `Chromium ${browser.version()}`, screens },
  };
}
