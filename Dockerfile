# The sources with their packages. docker-compose.yml runs the sample traffic from this stage.
FROM node:24-bookworm-slim AS source
WORKDIR /src
COPY . .
RUN npm ci --ignore-scripts --no-audit --no-fund && npm run --silent build

# The packed release, installed as a user would. The image has Node 24, so the package's own copy goes.
FROM source AS package
RUN npm pack --silent --pack-destination /tmp \
  && npm install --prefix /opt/cachedeck --ignore-scripts --no-audit --no-fund /tmp/cachedeck-*.tgz \
  && rm -rf /opt/cachedeck/node_modules/node-linux-* /opt/cachedeck/node_modules/.bin/node

FROM node:24-bookworm-slim
COPY --from=package /opt/cachedeck /opt/cachedeck
RUN install -d -o node -g node -m 700 /data
ENV PATH=/opt/cachedeck/node_modules/.bin:$PATH CACHEDECK_DATA_DIR=/data CACHEDECK_HTTP_HOST=0.0.0.0
USER node
VOLUME /data
EXPOSE 3000
HEALTHCHECK --interval=10s --start-period=60s \
  CMD ["node", "--eval", "fetch('http://127.0.0.1:3000/api/health').then((answer) => process.exit(answer.ok ? 0 : 1))"]
ENTRYPOINT ["cachedeck"]
CMD ["start"]
