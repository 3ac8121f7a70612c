# The console with a sample shop behind real ProxySQL and Readyset. `docker compose up` prints a sign-in link.
# The passwords here belong to the sample servers, which only the other containers and this machine can reach.
name: cachedeck

x-console-settings: &console-settings
  DATABASE_URL: postgresql://cachedeck:${POSTGRES_PASSWORD:-sample-store}@postgres:5432/cachedeck
  CACHEDECK_URL: http://127.0.0.1:${CONSOLE_PORT:-3000}
  CACHEDECK_SECRET: ${CACHEDECK_SECRET:-}
  CACHEDECK_ADMIN_EMAIL: ${CACHEDECK_ADMIN_EMAIL:-}
  CACHEDECK_ADMIN_PASSWORD: ${CACHEDECK_ADMIN_PASSWORD:-}
  CACHEDECK_ADMIN_TOKEN: ${CACHEDECK_ADMIN_TOKEN:-}
  SMTP_URL: smtp://mailpit:1025

services:
  console:
    build: .
    init: true
    environment: *console-settings
    ports: ["127.0.0.1:${CONSOLE_PORT:-3000}:3000"]
    volumes: ["console:/data"]
    stop_grace_period: 20s
    restart: unless-stopped
    depends_on:
      postgres: { condition: service_healthy }

  postgres:
    image: postgres:18
    environment:
      POSTGRES_USER: cachedeck
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-sample-store}
    volumes: ["postgres:/var/lib/postgresql"]
    restart: unless-stopped
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=cachedeck]
      interval: 2s
      retries: 60

  mailpit:
    image: axllent/mailpit:v1.30.1
    command: [--disable-version-check, --smtp-disable-rdns]
    ports: ["127.0.0.1:8025:8025"]

  mysql:
    image: mysql:8.4
    environment:
      MYSQL_ROOT_PASSWORD: root-secret
    volumes:
      - mysql:/var/lib/mysql
      - ./docker/accounts.sql:/docker-entrypoint-initdb.d/accounts.sql:ro
    healthcheck:
      # Over TCP, because the image first runs a server with only a socket to load the accounts.
      test: [CMD, mysqladmin, ping, --host=127.0.0.1, --password=root-secret]
      interval: 2s
      retries: 120

  proxysql:
    image: proxysql/proxysql:2.7.1
    command: [proxysql, --foreground, --no-version-check, --config, /etc/proxysql.cnf, --datadir, /var/lib/proxysql]
    ports: ["127.0.0.1:6032:6032", "127.0.0.1:6033:6033"]
    volumes:
      - proxysql:/var/lib/proxysql
      - ./docker/proxysql.cnf:/etc/proxysql.cnf:ro
    depends_on:
      mysql: { condition: service_healthy }

  readyset:
    image: readysettech/readyset:${READYSET_TAG:-stable-260924}
    environment:
      UPSTREAM_DB_URL: mysql://root:root-secret@mysql:3306/shop
      LISTEN_ADDRESS: 0.0.0.0:3307
      ALLOWED_USERS: mobile:mobile-secret
      CACHE_MODE: shallow
      STORAGE_DIR: /state
      DISABLE_TELEMETRY: "true"
    ports: ["127.0.0.1:3307:3307"]
    volumes: ["readyset:/state"]
    depends_on:
      mysql: { condition: service_healthy }

  traffic:
    build: { context: ., target: source }
    init: true
    command:
      - node
      - packages/lab/src/shop/main.ts
      - --root-url=mysql://root:root-secret@mysql:3306
      - --url=mysql://proxysql:6033
      - --mobile-url=mysql://readyset:3307
    restart: on-failure
    depends_on: [proxysql, readyset]

  # Runs again until every node has answered.
  register:
    build: { context: ., target: source }
    command:
      - node
      - apps/cli/src/demo/compose.ts
      - --data-dir=/data
      - http://console:3000
      - mysql=mysql://cachedeck:monitor-secret@mysql:3306
      - proxysql=mysql://radmin:radmin-secret@proxysql:6032
      - readyset=mysql://mobile:mobile-secret@readyset:3307/shop
    environment: *console-settings
    volumes: ["console:/data:ro"]
    restart: on-failure
    depends_on:
      console: { condition: service_healthy }
      traffic: { condition: service_started }

volumes:
  console:
  postgres:
  mysql:
  proxysql:
  readyset:
