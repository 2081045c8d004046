"""Convert a picture's SVG to PDF."""

from penjing.errors import Error
from penjing.messages import tr
from penjing.views.picture.fonts import warn_of_missing_font


def pdf_of(svg: str) -> bytes:
    """The picture as one page of PDF. Its text stays text, and the fonts that it uses are embedded."""
    try:
        import svg2pdf_py
    except ModuleNotFoundError as error:
        raise Error(tr('PDF needs the svg2pdf-py package. Install it with `pip install ".[pdf]"`.')) from error

    warn_of_missing_font(svg, "PDF")
    return bytes(svg2pdf_py.svg_to_pdf(svg, svg2pdf_py.FontDatabase.system()))
