"""Redraws the pictures of the README and the home page: python -m tests.screenshots"""

import io
import sys
from pathlib import Path

from PIL import Image, ImageChops, ImageOps
from playwright.sync_api import sync_playwright

from interplay.dashboard.assets import STATIC
from interplay.dashboard.catalog import PAGES
from tests.browser import CHROMIUM_FLAGS, Visitor, chromium_program, serving

README_PAGE = "s3vm"
README_PICTURE = Path(__file__).parent.parent / "docs" / "images" / "dashboard.png"


def save_preview(png, path):
    image = ImageOps.crop(Image.open(io.BytesIO(png)).convert("RGB"), 4)  # without the card's edge
    image = image.crop(ImageChops.invert(image).getbbox())
    image.thumbnail((480, 480))
    image.save(path, quality=85)


if __name__ == "__main__":
    with (
        serving([sys.executable, "-m", "interplay.cli", "serve"]) as address,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(
            executable_path=chromium_program(playwright), args=CHROMIUM_FLAGS
        )
        for key in PAGES:
            with Visitor(browser, f"{address}/app") as visitor:
                save_preview(visitor.open(key).wait_for().picture(), STATIC / "previews" / f"{key}.webp")
                if key == README_PAGE:
                    visitor.page.screenshot(path=README_PICTURE)
