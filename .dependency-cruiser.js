/** What each workspace's product code may import. Tests may import anything. */
const MAY_IMPORT = {
  "packages/core": [],
  "packages/db": ["packages/core"],
  "packages/engines": ["packages/core"],
  "packages/api": ["packages/core", "packages/db"],
  "apps/web": ["packages/core", "packages/db", "packages/api"],
  "apps/control": ["packages/core", "packages/db", "packages/engines"],
  "apps/cli": ["packages/core", "packages/db", "packages/engines", "packages/api", "packages/lab"],
};
const TEST_CODE = "\\.test\\.tsx?$|/(testing|contract)(/|\\.ts$)";

export default {
  forbidden: [
    ...Object.entries(MAY_IMPORT).map(([workspace, allowed]) => ({
      name: "import-direction",
      severity: "error",
      from: { path: `^${workspace}/`, pathNot: TEST_CODE },
      to: { path: "^(apps|packages)/", pathNot: `^(${[workspace, ...allowed].join("|")})/` },
    })),
    {
      name: "core-does-no-io",
      severity: "error",
      from: { path: "^packages/core/", pathNot: TEST_CODE },
      to: { path: "^(fs|net|tls|dns|dgram|https?|child_process|sqlite)(/|$)|node_modules/(pg|mysql2)/" },
    },
    {
      name: "no-cycles",
      severity: "error",
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } },
    },
  ],
  options: {
    doNotFollow: { path: "node_modules|/generated/" },
    exclude: { path: "/\\.next/|next-env\\.d\\.ts" },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default"] },
  },
};
