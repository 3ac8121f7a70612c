import { type Activity, daysAgo, prepared, single, transaction } from "./activity.ts";
import { COUNTRIES, SIZES } from "./schema.ts";
import { STOREFRONT } from "./storefront.ts";

const { products, categories, brands, customers, orders, promotions, carts } = SIZES;

/** Writes, locks and transactions: most of what it reads must not be cached. */
const CHECKOUT: Activity[] = [
  transaction(
    1,
    ["loyalty-points", "SELECT points, country FROM customers WHERE id = ?", (random) => [random.scattered(customers)]],
    [
      "lock-stock",
      "SELECT on_hand FROM inventory WHERE product_id = ? FOR UPDATE",
      (random) => [random.popular(products)],
    ],
    [
      "place-order",
      "INSERT INTO orders (customer_id, status, total, created_at) VALUES (?, 'paid', ?, NOW())",
      (random) => [random.scattered(customers), 10 + random.scattered(400)],
    ],
    [
      "add-order-line",
      "INSERT INTO order_items (order_id, product_id, quantity, price) VALUES (LAST_INSERT_ID(), ?, ?, ?)",
      (random) => [random.popular(products), random.hot(4), 5 + random.scattered(200)],
    ],
    [
      "award-points",
      "UPDATE customers SET points = points + 10 WHERE id = ?",
      (random) => [random.scattered(customers)],
    ],
  ),
  transaction(
    0.5,
    [
      "check-coupon",
      "SELECT percent_off FROM promotions WHERE code = ? LOCK IN SHARE MODE",
      (random) => [`SAVE${random.hot(promotions)}`],
    ],
    [
      "reserve-stock",
      "UPDATE inventory SET reserved = ? WHERE product_id = ?",
      (random) => [random.hot(5), random.scattered(products)],
    ],
  ),
  single(
    3,
    "cart",
    `SELECT ci.product_id, ci.quantity, p.name, p.price FROM cart_items ci JOIN products p ON p.id = ci.product_id
     WHERE ci.cart_id = ?`,
    (random) => [random.scattered(carts)],
  ),
  single(
    2,
    "add-to-cart",
    "INSERT INTO cart_items (cart_id, product_id, quantity) VALUES (?, ?, 1) ON DUPLICATE KEY UPDATE quantity = quantity + 1",
    (random) => [random.scattered(carts), random.popular(products)],
  ),
  single(0.7, "empty-cart", "DELETE FROM cart_items WHERE cart_id = ?", (random) => [random.scattered(carts)]),
  single(1, "touch-customer", "UPDATE customers SET last_seen_at = NOW() WHERE id = ?", (random) => [
    random.scattered(customers),
  ]),
  single(0.5, "payment-reference", "SELECT UUID() AS reference"),
  prepared(2, "customer-by-email", "SELECT id, name FROM customers WHERE email = ?", (random) => [
    `customer${random.scattered(customers)}@example.com`,
  ]),
];

/** Rare, heavy reports, and a few edits. */
const BACKOFFICE: Activity[] = [
  single(
    0.6,
    "daily-revenue",
    `SELECT DATE(created_at) AS day, COUNT(*) AS order_count, SUM(total) AS revenue FROM orders WHERE created_at >= ?
     GROUP BY DATE(created_at) ORDER BY day`,
    () => [daysAgo(30)],
  ),
  single(
    0.2,
    "revenue-by-country",
    `SELECT c.country, SUM(o.total) AS revenue FROM orders o JOIN customers c ON c.id = o.customer_id
     WHERE o.created_at >= ? GROUP BY c.country ORDER BY revenue DESC`,
    () => [daysAgo(30)],
  ),
  single(0.6, "orders-by-status", "SELECT status, COUNT(*) AS order_count FROM orders GROUP BY status"),
  single(
    0.4,
    "low-stock",
    `SELECT p.sku, p.name, i.on_hand FROM inventory i JOIN products p ON p.id = i.product_id WHERE i.on_hand < ?
     ORDER BY i.on_hand LIMIT 50`,
    () => [10],
  ),
  single(
    0.3,
    "lapsed-customers",
    `SELECT COUNT(*) AS lapsed FROM customers c WHERE c.country = ?
     AND NOT EXISTS (SELECT 1 FROM orders o WHERE o.customer_id = c.id AND o.created_at >= ?)`,
    (random) => [random.pick(COUNTRIES), daysAgo(60)],
  ),
  single(
    0.2,
    "table-sizes",
    "SELECT table_name, table_rows FROM information_schema.tables WHERE table_schema = ?",
    () => ["shop"],
  ),
  single(0.2, "reprice", "UPDATE products SET price = ? WHERE id = ?", (random) => [
    5 + random.scattered(300),
    random.scattered(products),
  ]),
  single(0.5, "ship-order", "UPDATE orders SET status = 'shipped' WHERE status = 'paid' ORDER BY id LIMIT 2"),
];

/** The phone app's API. It only reads, mostly through prepared statements, which ProxySQL does not cache. */
const MOBILE: Activity[] = [
  prepared(
    3,
    "app-trending",
    `SELECT p.id, p.name, COUNT(*) AS order_count FROM products p JOIN order_items oi ON oi.product_id = p.id
     WHERE p.category_id = ? GROUP BY p.id, p.name ORDER BY order_count DESC LIMIT 10`,
    (random) => [random.hot(categories)],
  ),
  prepared(9, "app-product", "SELECT name, description, price FROM products WHERE id = ?", (random) => [
    random.popular(products),
  ]),
  prepared(
    3,
    "app-rating",
    "SELECT AVG(rating) AS stars, COUNT(*) AS votes FROM reviews WHERE product_id = ?",
    (random) => [random.hot(products)],
  ),
  prepared(2, "app-order-status", "SELECT status, total FROM orders WHERE id = ?", (random) => [
    random.scattered(orders),
  ]),
  single(
    4,
    "app-brand-page",
    `SELECT p.id, p.name, p.price, COUNT(r.id) AS review_count FROM products p LEFT JOIN reviews r ON r.product_id = p.id
     WHERE p.brand_id = ? GROUP BY p.id, p.name, p.price ORDER BY review_count DESC LIMIT 20`,
    (random) => [random.hot(brands)],
  ),
  single(3, "app-subcategories", "SELECT id, name FROM categories WHERE parent_id = ? ORDER BY position", (random) => [
    random.hot(6),
  ]),
];

export const WORKLOAD = { storefront: STOREFRONT, checkout: CHECKOUT, backoffice: BACKOFFICE, mobile: MOBILE };

export type ShopAccount = keyof typeof WORKLOAD;
