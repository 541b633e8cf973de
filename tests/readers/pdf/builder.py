"""Build small PDFs in the standard fonts. Each drawing function returns content-stream code."""

import io
import zlib

import pypdfium2 as pdfium

FONTS = {
    "R": "Helvetica",
    "B": "Helvetica-Bold",
    "I": "Helvetica-Oblique",
    "M": "Courier",
    "N": "Courier-Bold",
}
WIDTH, HEIGHT = 600, 800


def text(x, y, words, font="R", size=10, matrix="1 0 0 1"):
    """Draw text at `y` from the top. Each further line of `words` goes below the last."""
    return "\n".join(
        f"BT /{font} {size} Tf {matrix} {x} {HEIGHT - y - at * size * 1.2} Tm "
        f"<{line.encode('cp1252').hex()}> Tj ET"
        for at, line in enumerate(words.split("\n"))
    )


def row(y, *cells, font="R", width=120):
    return "\n".join(text(72 + at * width, y, cell, font) for at, cell in enumerate(cells) if cell)


def rule(x0, y0, x1, y1):
    return f"0.5 w {x0} {HEIGHT - y0} m {x1} {HEIGHT - y1} l S"


def annotation(subtype, x0, y0, x1, y1, entries=""):
    return f"<</Subtype/{subtype}/Rect[{x0} {HEIGHT - y1} {x1} {HEIGHT - y0}]{entries}>>"


def link(x0, y0, x1, y1, url):
    return annotation("Link", x0, y0, x1, y1, f"/A<</S/URI/URI<{url.encode().hex()}>>>")


def pdf(*pages, title="", annotations="", outline=(), rotate=0):
    """Return a file. Each page is a list of drawings, and each bookmark is under the one before."""
    fonts = "".join(
        f"/{key}<</Type/Font/Subtype/Type1/BaseFont/{name}/Encoding/WinAnsiEncoding>>"
        for key, name in FONTS.items()
    )
    kids = " ".join(f"{5 + 2 * at} 0 R" for at in range(len(pages)))
    first_bookmark = 5 + 2 * len(pages)
    objects = [
        "<</Type/Catalog/Pages 2 0 R/Outlines 4 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]/MediaBox[0 0 {WIDTH} {HEIGHT}]>>",
        f"<</Title({title})>>",
        f"<</First {first_bookmark} 0 R>>",
    ]
    for page in pages:
        stream = zlib.compress("\n".join(page).encode()).hex()
        objects += (
            f"<</Type/Page/Parent 2 0 R/Rotate {rotate}/Resources<</Font<<{fonts}>>>>"
            f"/Annots[{annotations}]/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(stream)}/Filter[/ASCIIHexDecode/FlateDecode]>>"
            f"stream\n{stream}\nendstream",
        )
    for name in outline:
        objects.append(f"<</Title({name})/Dest[5 0 R/Fit]/First {len(objects) + 2} 0 R>>")
    body = "".join(f"{number} 0 obj\n{item}\nendobj\n" for number, item in enumerate(objects, 1))
    # PDFium rebuilds the table of offsets, which this leaves out.
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R/Info 3 0 R>>\n%%EOF".encode()


def rasterize(body, pages, rotation=0):
    """Return the file with some pages, counted from 0, replaced by images of them."""
    saved = io.BytesIO()
    with pdfium.PdfDocument(body) as document:
        for index in pages:
            bitmap = document[index].render(scale=2.5, grayscale=True, rotation=rotation)
            size = bitmap.width / 2.5, bitmap.height / 2.5
            document.del_page(index)
            page, picture = document.new_page(*size, index=index), pdfium.PdfImage.new(document)
            picture.set_bitmap(bitmap)
            picture.set_matrix(pdfium.PdfMatrix().scale(*size))
            page.insert_obj(picture)
            page.gen_content()
        document.save(saved)
    return saved.getvalue()
