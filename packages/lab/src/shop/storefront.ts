import { type Activity, daysAgo, single } from "./activity.ts";
import type { Random } from "./random.ts";
import { ARTICLES, MATERIALS, PAGES, SIZES } from "./schema.ts";

const { products, categories, brands, customers, orders } = SIZES;

function someProducts(random: Random): number[] {
  const first = random.hot(200);
  return Array.from({ length: random.scattered(7) }, (_, index) => first + index);
}

/** The public site. It only reads, and never in a transaction. */
export const STOREFRONT: Activity[] = [
  single(
    6,
    "best-sellers",
    `SELECT p.id, p.name, p.price, SUM(oi.quantity) AS sold FROM orders o JOIN order_items oi ON oi.order_id = o.id
     JOIN products p ON p.id = oi.product_id WHERE o.created_at >= ? GROUP BY p.id, p.name, p.price
     ORDER BY sold DESC LIMIT 12`,
    () => [daysAgo(2)],
  ),
  single(
    4,
    "top-rated",
    `SELECT p.id, p.name, AVG(r.rating) AS rating, COUNT(*) AS review_count FROM products p
     JOIN reviews r ON r.product_id = p.id WHERE p.category_id = ? GROUP BY p.id, p.name
     HAVING review_count >= 3 ORDER BY rating DESC LIMIT 10`,
    (random) => [random.hot(categories)],
  ),
  single(
    3,
    "bought-together",
    `SELECT other.product_id, COUNT(*) AS together FROM order_items mine JOIN order_items other
     ON other.order_id = mine.order_id AND other.product_id <> mine.product_id WHERE mine.product_id = ?
     GROUP BY other.product_id ORDER BY together DESC LIMIT 6`,
    (random) => [random.hot(products)],
  ),
  single(
    1,
    "category-menu",
    `SELECT c.id, c.name, COUNT(p.id) AS product_count FROM categories c LEFT JOIN products p
     ON p.category_id = c.id AND p.active = 1 GROUP BY c.id, c.name, c.position ORDER BY c.position`,
  ),
  single(
    4,
    "search",
    "SELECT id, name, price FROM products WHERE active = 1 AND name LIKE ? ORDER BY price LIMIT 24",
    (random) => [`%${random.pick(MATERIALS)} ${random.pick(ARTICLES)}%`],
  ),
  single(
    3,
    "brand-facets",
    `SELECT b.id, b.name, COUNT(*) AS matches FROM products p JOIN brands b ON b.id = p.brand_id
     WHERE p.category_id = ? AND p.active = 1 GROUP BY b.id, b.name ORDER BY matches DESC`,
    (random) => [random.hot(categories)],
  ),
  single(
    2,
    "price-range",
    "SELECT MIN(price) AS lowest, MAX(price) AS highest FROM products WHERE category_id = ? AND active = 1",
    (random) => [random.hot(categories)],
  ),
  single(2, "new-arrivals", "SELECT id, name, price FROM products WHERE active = 1 ORDER BY created_at DESC LIMIT 8"),
  single(
    1,
    "brand-leaders",
    `WITH ranked AS (SELECT id, name, brand_id, ROW_NUMBER() OVER (PARTITION BY brand_id ORDER BY price DESC) AS place
     FROM products WHERE category_id = ?) SELECT id, name, brand_id FROM ranked WHERE place = 1`,
    (random) => [random.hot(categories)],
  ),
  single(
    20,
    "product-page",
    `SELECT p.id, p.name, p.description, p.price, b.name AS brand FROM products p JOIN brands b ON b.id = p.brand_id
     WHERE p.id = ?`,
    (random) => [random.popular(products)],
  ),
  single(
    5,
    "review-summary",
    "SELECT rating, COUNT(*) AS votes FROM reviews WHERE product_id = ? GROUP BY rating ORDER BY rating DESC",
    (random) => [random.hot(products)],
  ),
  single(
    4,
    "latest-reviews",
    `SELECT r.rating, r.body, c.name FROM reviews r JOIN customers c ON c.id = r.customer_id WHERE r.product_id = ?
     ORDER BY r.created_at DESC LIMIT 5`,
    (random) => [random.popular(products)],
  ),
  single(14, "settings", "SELECT name, value FROM settings WHERE autoload = 1"),
  single(2, "content-page", "SELECT title, body FROM pages WHERE slug = ?", (random) => [random.pick(PAGES)]),
  single(8, "stock-level", "SELECT on_hand, reserved FROM inventory WHERE product_id = ?", (random) => [
    random.scattered(products),
  ]),
  single(2, "product-by-sku", "SELECT id, name, price FROM products WHERE sku = ?", (random) => [
    `SKU-${random.scattered(products)}`,
  ]),

  // As object mappers write them: Rails, Django, Laravel, Hibernate and Prisma.
  single(6, "products-by-ids", "SELECT `products`.* FROM `products` WHERE `products`.`id` IN (?)", (random) => [
    someProducts(random),
  ]),
  single(
    5,
    "category-listing",
    "SELECT `products`.`id`, `products`.`name`, `products`.`price` FROM `products` WHERE (`products`.`active` = 1 " +
      "AND `products`.`category_id` = ?) ORDER BY `products`.`price` ASC LIMIT 24 OFFSET ?",
    (random) => [random.hot(categories), 24 * (random.hot(5) - 1)],
  ),
  single(
    3,
    "listing-count",
    "select count(*) as aggregate from `products` where `brand_id` = ? and `active` = 1",
    (random) => [random.popular(brands)],
  ),
  single(
    3,
    "customer-profile",
    "select c1_0.id,c1_0.country,c1_0.email,c1_0.name,c1_0.points from customers c1_0 where c1_0.id=?",
    (random) => [random.scattered(customers)],
  ),
  single(
    2,
    "order-lines",
    "SELECT `shop`.`order_items`.`id`, `shop`.`order_items`.`product_id`, `shop`.`order_items`.`quantity` " +
      "FROM `shop`.`order_items` WHERE `shop`.`order_items`.`order_id` IN (?)",
    (random) => [Array.from({ length: random.scattered(6) }, () => random.scattered(orders))],
  ),
  single(
    2,
    "order-history",
    "SELECT id, status, total, created_at FROM orders WHERE customer_id = ? ORDER BY created_at DESC LIMIT 10",
    (random) => [random.scattered(customers)],
  ),

  // A cached answer to these two would be wrong in ways that a TTL does not state.
  single(
    2,
    "live-promotions",
    "SELECT code, percent_off FROM promotions WHERE ends_at > NOW() ORDER BY percent_off DESC",
  ),
  single(1, "lucky-dip", "SELECT id, name FROM products WHERE category_id = ? ORDER BY RAND() LIMIT 4", (random) => [
    random.hot(categories),
  ]),
];
