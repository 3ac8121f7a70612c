CREATE DATABASE shop;

CREATE USER
  storefront IDENTIFIED BY 'storefront-secret',
  checkout IDENTIFIED BY 'checkout-secret',
  backoffice IDENTIFIED BY 'backoffice-secret',
  mobile IDENTIFIED BY 'mobile-secret';
GRANT ALL ON shop.* TO storefront, checkout, backoffice, mobile;

CREATE USER cachedeck IDENTIFIED BY 'monitor-secret';
GRANT SELECT ON performance_schema.* TO cachedeck;
GRANT UPDATE ON performance_schema.setup_consumers TO cachedeck;
GRANT REPLICATION CLIENT ON *.* TO cachedeck;
