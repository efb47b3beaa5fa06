"""The page that /docs shows without the token, in a real Chromium."""

from playwright.sync_api import expect


def test_the_reference_asks_for_the_token_and_keeps_it_out_of_the_address(page, guarded, token):
    page.goto(f"{guarded.url}/docs?token=wrong")
    page.fill("#token", "still wrong")
    page.keyboard.press("Enter")
    expect(page.locator("#note")).to_contain_text("refused")
    expect(page.locator("#token")).to_be_focused()
    page.fill("#token", token)
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_contain_text("POST /predict")
    page.reload()
    expect(page.locator("#Prediction")).to_contain_text("negated")
    assert page.url == f"{guarded.url}/docs"
