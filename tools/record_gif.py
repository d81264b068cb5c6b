"""Draws terminal screens as an animated GIF, for record.py. It needs the DejaVu Sans Mono font."""

import unicodedata
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from PIL import Image, ImageColor, ImageDraw, ImageFont
from pyte.screens import Char

WIDTH, HEIGHT, MARGIN = 9, 18, 10  # of a cell, and round the screen, in pixels
BACKGROUND, FOREGROUND, CAPTION = "14141b", "d8d8e0", "24242f"
SHADES = 4  # of a glyph's edge: few, so that one palette holds every colour exactly
BRAILLE_DOTS = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]

palette: dict[tuple[int, ...], int] = {}


@dataclass
class Frame:
    cells: list[list[Char]]
    caption: str
    note: str
    seconds: float


@cache
def font(bold: bool) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype("DejaVuSansMono-Bold.ttf" if bold else "DejaVuSansMono.ttf", 15)


def index(background: str, foreground: str, share: float) -> int:
    """Returns the palette's entry for a mix of two colours."""
    pairs = zip(ImageColor.getrgb("#" + background), ImageColor.getrgb("#" + foreground), strict=True)
    return palette.setdefault(tuple(round(back + (fore - back) * share) for back, fore in pairs), len(palette))


def draw_arms(pen: ImageDraw.ImageDraw, name: str) -> None:
    """Draws a box-drawing character from its name, such as BOX DRAWINGS VERTICAL HEAVY AND RIGHT LIGHT."""
    x, y = WIDTH // 2, HEIGHT // 2
    for part in name.replace("VERTICAL", "UP DOWN").replace("HORIZONTAL", "LEFT RIGHT").split(" AND "):
        heavy = int("HEAVY" in part or "LIGHT" not in name)
        for arm, (x0, y0, x1, y1) in {
            "UP": (x, 0, x, y),
            "DOWN": (x, y, x, HEIGHT),
            "LEFT": (0, y, x, y),
            "RIGHT": (x, y, WIDTH, y),
        }.items():
            if arm in part:
                pen.rectangle((x0 - heavy, y0 - heavy, x1 + heavy, y1 + heavy), 255)
    if "DASH" in name:
        for gap in (3, 8, 14):
            pen.rectangle((gap - 1, 0, gap, HEIGHT) if "HORIZONTAL" in name else (0, gap, WIDTH, gap + 2), 0)
    if "ARC" in name:
        pen.point((x, y), 0)


def shape(character: str, bold: bool) -> Image.Image:
    """Draws a character. Dots, bars and lines are drawn to the cell, as terminals do, so that they join."""
    mask = Image.new("L", (WIDTH, HEIGHT))
    pen, code = ImageDraw.Draw(mask), ord(character[0])
    if 0x2800 <= code <= 0x28FF:
        for bit, (column, row) in enumerate(BRAILLE_DOTS):
            if code >> bit & 1:
                x, y = 1 + 4 * column, 1 + 9 * row // 2
                pen.rectangle((x, y, x + 2, y + 2), 255)
    elif 0x2588 <= code <= 0x258F:
        pen.rectangle((0, 3, WIDTH * (0x2590 - code) // 8 - 1, HEIGHT - 4), 255)
    elif 0x2500 <= code <= 0x257F:
        draw_arms(pen, unicodedata.name(character[0]))
    else:
        pen.text((0, 0), character, 255, font(bold))
    return mask


@cache
def tile(cell: Char) -> Image.Image:
    foreground = FOREGROUND if cell.fg == "default" else cell.fg
    background = BACKGROUND if cell.bg == "default" else cell.bg
    if cell.reverse:
        foreground, background = background, foreground
    shades = [index(background, foreground, shade / (SHADES - 1)) for shade in range(SHADES)]
    return shape(cell.data or " ", cell.bold).point([shades[round(ink / 255 * (SHADES - 1))] for ink in range(256)])


def draw(frame: Frame) -> Image.Image:
    columns, rows = len(frame.cells[0]), len(frame.cells)
    width, bottom = columns * WIDTH + 2 * MARGIN, rows * HEIGHT + 2 * MARGIN
    image = Image.new("L", (width, bottom + HEIGHT + 2 * MARGIN), index(BACKGROUND, BACKGROUND, 0))
    for y, row in enumerate(frame.cells):
        for x, cell in enumerate(row):
            image.paste(tile(cell), (MARGIN + x * WIDTH, MARGIN + y * HEIGHT))
    image.paste(index(CAPTION, CAPTION, 0), (0, bottom, width, image.height))
    for x, character in enumerate(f" {frame.caption:<{columns - len(frame.note) - 2}}{frame.note}"):
        image.paste(tile(Char(character, bg=CAPTION, bold=x <= len(frame.caption))), (MARGIN + x * WIDTH, bottom + MARGIN))
    return image


def write_gif(frames: list[Frame], path: Path) -> None:
    images = [draw(frame) for frame in frames]
    for image in images:
        image.putpalette([channel for colour in palette for channel in colour])
    durations = [round(frame.seconds * 1000) for frame in frames]
    images[0].save(path, save_all=True, append_images=images[1:], duration=durations, loop=0, optimize=True)
