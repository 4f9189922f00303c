"""One file that needs no network and no script."""

import re
from collections.abc import Sequence

from jinja2 import Environment, PackageLoader
from markupsafe import Markup, escape

from forecast.names import printable
from forecast.records.basics import REPORT_MARK
from forecast.report.html.charts import svg
from forecast.report.pages.blocks import Chart, Grid, Page
from forecast.report.pages.spelling import spell

# A figure must not wrap after its sign.
SIGNED = re.compile(r"(?<![\w-])[-+][^\s\d&<]{0,4} ?\d[\d,.]*%?")


def render(pages: Sequence[Page], currency: str) -> str:
    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, trim_blocks=True
    )
    templates.tests |= {
        "grid": lambda b: isinstance(b, Grid),
        "chart": lambda b: isinstance(b, Chart),
    }

    def spelled(value: object, kind: str = "text") -> str:
        return printable(spell(value, kind, currency))

    def sentence(text: str) -> Markup:
        return Markup(SIGNED.sub(r"<span>\g<0></span>", str(escape(printable(text)))))

    templates.filters |= {
        "spelled": spelled,
        "sentence": sentence,
        "svg": lambda chart: svg(chart, currency),
    }
    return templates.get_template("page.html").render(
        pages=[page for page in pages if not page.live], mark=REPORT_MARK
    )
