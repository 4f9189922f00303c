"""One file that needs no network and no script."""

from collections.abc import Sequence

from jinja2 import Environment, PackageLoader

from forecast.model import REPORT_MARK
from forecast.names import printable
from forecast.report.html.charts import svg
from forecast.report.pages.blocks import Chart, Grid, Page
from forecast.report.pages.spelling import spell

LONG_ROWS = 31  # that are shown of a page of days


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

    templates.filters |= {"spelled": spelled, "svg": lambda chart: svg(chart, currency)}
    shown = [page for page in pages if not page.live]
    return templates.get_template("page.html").render(
        pages=shown, mark=REPORT_MARK, long_rows=LONG_ROWS
    )
