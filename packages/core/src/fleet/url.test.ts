import { expect, test } from "vitest";
import { parseNodeUrl, withAccount } from "./url.ts";

test.each([
  ["mysql://ops:pw@Proxy.example.com:6032", { host: "proxy.example.com", port: 6032, user: "ops", schema: null }],
  ["  ops:pw@10.0.0.1:3307/shop\r\n", { host: "10.0.0.1", password: "pw", schema: "shop" }],
  ["mysql://ops:p@ss:w%2Frd%25@[::1]:3306", { host: "::1", password: "p@ss:w/rd%" }],
  ["mysql://ops@db:3306", { password: "" }],
])("reads %j", (text, expected) => {
  expect(parseNodeUrl(text)).toMatchObject(expected);
});

test.each([
  ["mysql://ops:hunter2@db", /no port/],
  ["mysql://db:3306", /no account/],
  ["postgres://ops:hunter2@db:5432", /mysql:\/\//],
  ["mysql://ops:hunter2#1@db:3306", /%23/],
  ["mysql://ops:12/hunter2@db:3306", /%2F/],
  ["mysql://ops:hunter2%@db:3306", /%25/],
  ["mysql://ops:hunter2@db:3306?ssl=true", /tls/],
])("refuses %j without repeating the password", (text, message) => {
  expect(() => parseNodeUrl(text)).toThrow(message);
  expect(() => parseNodeUrl(text)).not.toThrow(/hunter2/);
});

test("any password survives the trip from the form", () => {
  const password = "p@ss/w#rd?%: é";
  expect(parseNodeUrl(withAccount(" db/shop ", "o@ps", password, 3307))).toEqual({
    host: "db",
    port: 3307,
    user: "o@ps",
    password,
    schema: "shop",
  });
});
