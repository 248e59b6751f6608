"""What a model is shown of a photo."""

import io

import pytest
from PIL import ExifTags, Image

from chartside.invoices.files import read_file
from chartside.invoices.reading import Unreadable
from support.invoice_files import photo

FORMATS = pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])


def shown(content):
    (picture,) = read_file(content, for_model=True).images
    return Image.open(io.BytesIO(picture))


@FORMATS
def test_a_photo_is_turned_upright_scaled_down_and_loses_its_metadata(format):
    sideways = Image.new("RGB", (2000, 100), "white")
    sideways.paste("black", (0, 0, 200, 100))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Make] = 6, "Example"
    picture = shown(photo(format, sideways, exif=exif))
    assert (picture.format, picture.size, dict(picture.getexif())) == ("JPEG", (90, 1800), {})
    assert picture.getpixel((45, 50))[0] < 20 and picture.getpixel((45, 1750))[0] > 235


@pytest.mark.parametrize(
    ("mode", "colour", "grey"),
    [("RGBA", (0, 0, 0, 0), 255), ("LA", (0, 0), 255), ("I;16", 16384, 64), ("1", 0, 0)],
)
def test_transparency_is_white_and_greys_are_kept(mode, colour, grey):
    assert abs(shown(photo("PNG", Image.new(mode, (8, 8), colour))).getpixel((4, 4))[0] - grey) < 3


@FORMATS
def test_a_photo_needs_a_model(format):
    with pytest.raises(Unreadable, match="Reading photos needs an AI model"):
        read_file(photo(format), for_model=False)


@FORMATS
def test_a_photo_that_is_cut_short_is_refused(format):
    with pytest.raises(Unreadable, match="is damaged"):
        shown(photo(format)[:50])


@pytest.mark.parametrize("side", [8400, 10_000, 60_000])
def test_a_photo_with_too_many_pixels_is_refused_by_its_header(side):
    content = photo("JPEG")
    size = content.index(b"\xff\xc0") + 5
    with pytest.raises(Unreadable, match="limit of 70 million"):
        shown(content[:size] + side.to_bytes(2) * 2 + content[size + 4 :])
