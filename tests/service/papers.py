"""Files to cite. What a test expects to be boxed is drawn in red, so that a box can be checked
against the picture itself."""

import base64
from io import BytesIO

import numpy as np
from openpyxl import Workbook
from PIL import Image, ImageDraw, ImageFont
from reportlab.pdfgen.canvas import Canvas

from tests.standins.media import saved

CHAIR = "The chair of the board is Ivo Lund."
ACCOUNTS = [
    ["", "2025", "2024"],
    ["Freight", "1,265", "1,265"],
    ["Total revenue", "4,800", "4,250"],
    ["Fuel", "870", "925"],
    ["Net income", "1,200", "2,192"],
]


def report(*, red=("Ivo Lund", (1, 2)), rotation=0, turned=False, crop=None):
    """Three pages: an opening, a sentence, and a table that is drawn a column at a time."""
    canvas = Canvas(pdf := BytesIO(), pagesize=(600, 600), cropBox=crop)

    def start():
        canvas.setPageRotation(rotation)
        if turned:
            canvas.translate(600, 0)
            canvas.rotate(90)

    def write(x, y, text, is_red=False):
        canvas.setFillColorRGB(is_red, 0, 0)
        canvas.drawString(x, y, text)
        return x + canvas.stringWidth(text)

    start()
    write(100, 500, "Skerry Ferries runs five vessels.")
    canvas.showPage()
    start()
    write(100, 500, "Ivo Lund joined the company in 2019. The chair of the")
    write(write(write(100, 486, "board is "), 486, "Ivo Lund", "Ivo Lund" in red), 486, ".")
    canvas.showPage()
    start()
    write(100, 520, "Statement of income")
    for c, x in enumerate((100, 300, 400)):
        for r, row in enumerate(ACCOUNTS):
            write(x, 480 - 18 * r, row[c], (r, c) in red)
    canvas.save()
    return pdf.getvalue()


def photo(kind="PNG"):
    image = Image.new("RGB", (900, 300), "white")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(36)
    draw.text((40, 40), "Minutes of the annual meeting", "black", font)
    draw.text((40, 160), start := "The chair of the board is ", "black", font)
    draw.text((40 + draw.textlength(start, font), 160), "Ivo Lund", "red", font)
    return saved(image, kind)


def workbook(rows=450):
    """Its second sheet has a table that starts at C3."""
    book = Workbook()
    book.active.title = "Ports"
    for row in (["Port", "Berths"], ["Ansa", 4], ["Voe", 2]):
        book.active.append(row)
    sheet = book.create_sheet("Sales")
    sales = [["Shop", "Units", "<b>Amount</b>"], *([f"Shop {n}", 7, 7] for n in range(rows))]
    for r, row in enumerate(sales, 3):
        for c, value in enumerate(row, 3):
            sheet.cell(r, c, value)
    book.save(xlsx := BytesIO())
    return xlsx.getvalue()


def red_ink(picture):
    """The box around all that is red, in shares of the picture."""
    pixels = np.asarray(Image.open(BytesIO(base64.b64decode(picture))).convert("RGB"), int)
    ys, xs = np.nonzero(pixels[..., 0] - pixels[..., 1] > 120)
    height, width = pixels.shape[:2]
    return xs.min() / width, ys.min() / height, xs.max() / width, ys.max() / height


def cite(name, text, answer="", where="", **fields):
    start = text.rfind(answer)
    marks = [(start, start + len(answer))] if answer else []
    locator = ", ".join(filter(None, [name, where]))
    return {"text": text, "locator": locator, "marks": marks, "place": {"file": name}, **fields}


def upload(name, data, **fields):
    data = data.encode() if isinstance(data, str) else data
    return {"name": name, "data": base64.b64encode(data).decode(), **fields}
