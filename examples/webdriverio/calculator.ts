// Multiplies two numbers in GNOME Calculator. First start: seatproxy webdriver gnome-calculator
import assert from "node:assert/strict";
import { remote } from "webdriverio";

const driver = await remote({
  hostname: "127.0.0.1",
  port: Number(process.env.PORT ?? 4723),
  logLevel: "error",
  capabilities: { platformName: "linux", "appium:app": "gnome-calculator" },
});
try {
  const display = driver.$("//*[@role='textbox' and @focused='true']");
  await display.addValue("6*7");
  await driver.$("//button[@name='=']").click();
  await driver.waitUntil(async () => (await display.getText()) !== "6×7");
  assert.equal(await display.getText(), "42");
  await driver.saveScreenshot(process.env.PICTURE ?? "calculator.png");
  console.log(`${await driver.getTitle()} says ${await display.getText()}`);
} finally {
  await driver.deleteSession();
}
