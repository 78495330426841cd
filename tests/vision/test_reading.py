"""OCR on pictures, with no browser."""

import io

import pytest
from PIL import Image, ImageDraw, ImageFont

from surefoot.pixels import layout
from surefoot.pixels.reading import read

pytestmark = pytest.mark.slow


def test_a_caption_stays_apart_from_its_field_on_a_screen_that_came_as_jpeg():
    image, font = Image.new("RGB", (300, 60), "#d9d9d9"), ImageFont.load_default(15)
    pen = ImageDraw.Draw(image)
    pen.text((12, 20), "Customer", font=font, fill="black")
    pen.rectangle((92, 14, 260, 42), fill="white", outline="#828282")
    pen.text((94, 20), "old text", font=font, fill="black")
    image.save(compressed := io.BytesIO(), "JPEG", quality=79)
    drawing = read(Image.open(compressed).convert("RGB"))
    assert [label.text for label in drawing.labels] == ["Customer", "old text"]
    assert layout.field_named(drawing, drawing.labels[0]).has((200, 28))
