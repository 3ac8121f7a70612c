export const SIZES = {
  categories: 24,
  brands: 60,
  products: 4000,
  customers: 8000,
  orders: 20_000,
  order_items: 50_000,
  reviews: 16_000,
  promotions: 40,
  carts: 500,
};

export const COUNTRIES = ["US", "DE", "GB", "FR", "JP", "BR", "IN", "CA"];
export const MATERIALS = ["Oak", "Linen", "Copper", "Wool", "Ceramic", "Steel", "Bamboo", "Glass", "Leather", "Marble"];
export const ARTICLES = [
  "Lamp",
  "Kettle",
  "Blanket",
  "Chair",
  "Vase",
  "Shelf",
  "Mug",
  "Rug",
  "Clock",
  "Basket",
  "Tray",
];
export const PAGES = ["about", "shipping", "returns", "privacy", "contact"];
const SETTINGS = ["currency", "free_shipping_from", "banner", "page_size", "tax_mode", "support_hours"];

/** A whole number from 1 to `max` that looks random but is the same on every load. `n` is the row's number. */
function any(salt: string, max: number): string {
  return `(1 + CONV(LEFT(MD5(CONCAT('${salt}', n)), 7), 16, 10) % ${max})`;
}

/** The same, leaning towards 1, as sales lean towards a few products. */
function popular(salt: string, max: number): string {
  return `CEIL(${max} * POW(${any(salt, 10_000)} / 10000, 2))`;
}

function oneOf(index: string, words: string[]): string {
  return `ELT(${index}, '${words.join("', '")}')`;
}

function anyOf(salt: string, words: string[]): string {
  return oneOf(any(salt, words.length), words);
}

interface Table {
  columns: string;
  rows: number;
  /** The select list that makes row number `n`. */
  values: string;
}

export const TABLES: Record<string, Table> = {
  categories: {
    columns: "id INT PRIMARY KEY, parent_id INT NULL, name VARCHAR(60) NOT NULL, position INT NOT NULL",
    rows: SIZES.categories,
    values: `n, IF(n <= 6, NULL, 1 + n % 6), CONCAT(${anyOf("c", ARTICLES)}, 's ', n), n`,
  },
  brands: {
    columns: "id INT PRIMARY KEY, name VARCHAR(60) NOT NULL, country CHAR(2) NOT NULL",
    rows: SIZES.brands,
    values: `n, CONCAT(${anyOf("b", MATERIALS)}, ' Works ', n), ${anyOf("bc", COUNTRIES)}`,
  },
  products: {
    columns: `id INT PRIMARY KEY, category_id INT NOT NULL, brand_id INT NOT NULL, sku VARCHAR(20) NOT NULL UNIQUE,
      name VARCHAR(80) NOT NULL, description VARCHAR(255) NOT NULL, price DECIMAL(8,2) NOT NULL, active TINYINT NOT NULL,
      created_at DATETIME NOT NULL, KEY (category_id), KEY (brand_id)`,
    rows: SIZES.products,
    values: `n, ${any("pc", SIZES.categories)}, ${any("pb", SIZES.brands)}, CONCAT('SKU-', n),
      CONCAT(${anyOf("pm", MATERIALS)}, ' ', ${anyOf("pa", ARTICLES)}, ' no. ', n),
      CONCAT('Made by hand, with ', ${anyOf("pd", MATERIALS)}, ' details. Ships in two days.'),
      4 + ${any("pp", 30_000)} / 100, n % 25 <> 0, NOW() - INTERVAL ${any("pt", 700)} DAY`,
  },
  inventory: {
    columns: "product_id INT PRIMARY KEY, on_hand INT NOT NULL, reserved INT NOT NULL",
    rows: SIZES.products,
    values: `n, ${any("i", 400)}, 0`,
  },
  customers: {
    columns: `id INT PRIMARY KEY, email VARCHAR(80) NOT NULL UNIQUE, name VARCHAR(60) NOT NULL, country CHAR(2) NOT NULL,
      points INT NOT NULL, last_seen_at DATETIME NOT NULL`,
    rows: SIZES.customers,
    values: `n, CONCAT('customer', n, '@example.com'), CONCAT('Customer ', n), ${anyOf("cc", COUNTRIES)},
      ${any("cp", 900)}, NOW() - INTERVAL ${any("cs", 2000)} HOUR`,
  },
  orders: {
    columns: `id INT AUTO_INCREMENT PRIMARY KEY, customer_id INT NOT NULL, status VARCHAR(12) NOT NULL,
      total DECIMAL(10,2) NOT NULL, created_at DATETIME NOT NULL, KEY (customer_id), KEY (created_at), KEY (status)`,
    rows: SIZES.orders,
    values: `n, ${any("oc", SIZES.customers)}, IF(n > ${SIZES.orders - 200}, 'paid', IF(n % 30 = 0, 'returned', 'shipped')),
      10 + ${any("ot", 50_000)} / 100, NOW() - INTERVAL (${SIZES.orders} - n) * 6 MINUTE`,
  },
  order_items: {
    columns: `id INT AUTO_INCREMENT PRIMARY KEY, order_id INT NOT NULL, product_id INT NOT NULL, quantity INT NOT NULL,
      price DECIMAL(8,2) NOT NULL, KEY (order_id), KEY (product_id)`,
    rows: SIZES.order_items,
    values: `n, CEIL(n * ${SIZES.orders / SIZES.order_items}), ${popular("ip", SIZES.products)}, 1 + n % 3, 5 + n % 200`,
  },
  reviews: {
    columns: `id INT AUTO_INCREMENT PRIMARY KEY, product_id INT NOT NULL, customer_id INT NOT NULL, rating TINYINT NOT NULL,
      body VARCHAR(200) NOT NULL, created_at DATETIME NOT NULL, KEY (product_id)`,
    rows: SIZES.reviews,
    values: `n, ${popular("rp", SIZES.products)}, ${any("rc", SIZES.customers)}, 6 - ${popular("rr", 5)},
      ${anyOf("rb", ["Just as pictured.", "Smaller than expected.", "Arrived quickly.", "Would buy again."])},
      NOW() - INTERVAL ${any("rt", 5000)} HOUR`,
  },
  promotions: {
    columns: `id INT PRIMARY KEY, code VARCHAR(20) NOT NULL UNIQUE, category_id INT NOT NULL, percent_off INT NOT NULL,
      ends_at DATETIME NOT NULL`,
    rows: SIZES.promotions,
    values: `n, CONCAT('SAVE', n), ${any("mc", SIZES.categories)}, 5 * ${any("mp", 6)}, NOW() + INTERVAL (n - 10) * 9 DAY`,
  },
  cart_items: {
    columns: "cart_id INT NOT NULL, product_id INT NOT NULL, quantity INT NOT NULL, PRIMARY KEY (cart_id, product_id)",
    rows: SIZES.carts,
    values: `n, ${popular("kp", SIZES.products)}, 1`,
  },
  pages: {
    columns: "slug VARCHAR(30) PRIMARY KEY, title VARCHAR(80) NOT NULL, body TEXT NOT NULL",
    rows: PAGES.length,
    values: `${oneOf("n", PAGES)}, CONCAT('Page ', n), REPEAT('Everything you need to know. ', 40)`,
  },
  // Last, so that its rows show that the whole shop has been loaded.
  settings: {
    columns: "name VARCHAR(40) PRIMARY KEY, value VARCHAR(200) NOT NULL, autoload TINYINT NOT NULL",
    rows: SETTINGS.length,
    values: `${oneOf("n", SETTINGS)}, CONCAT('value ', n), n < 6`,
  },
};
