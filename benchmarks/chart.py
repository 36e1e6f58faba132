"""The rates as an SVG bar chart, one panel for each store and number of callers."""

COLOURS = {"bare": "#9aa3af", "run": "#0b6e6e", "with": "#2aa198", "dbos": "#c98a2b"}
NAMES = {"bare": "bare log", "run": "sagadsl, run()", "with": "sagadsl, with", "dbos": "DBOS"}
WIDTH, HEIGHT, BAR = 400, 140, 230


def panel(title, rates, x, y):
    yield f'<text x="{x}" y="{y}" font-weight="600">{title}</text>'
    for row, (contender, colour) in enumerate(COLOURS.items()):
        top, length = y + 12 + 25 * row, max(1, BAR * rates[contender] / max(rates.values()))
        yield f'<text x="{x + 100}" y="{top + 14}" text-anchor="end">{NAMES[contender]}</text>'
        yield f'<rect x="{x + 108}" y="{top}" width="{length:.0f}" height="19" rx="2" fill="{colour}"/>'
        yield f'<text x="{x + 114 + length:.0f}" y="{top + 14}">{rates[contender]:,.0f}</text>'


def chart(panels):
    """`panels` maps a title to each contender's rate."""
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {2 * WIDTH + 20} {2 * HEIGHT + 50}" '
        'font-family="system-ui, sans-serif" font-size="13" fill="#1f2933">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        '<text x="16" y="24" font-size="15" font-weight="600">Three-step sagas a second</text>',
    ]
    for number, (title, rates) in enumerate(panels.items()):
        parts += panel(title, rates, 16 + WIDTH * (number % 2), 56 + HEIGHT * (number // 2))
    return "\n".join([*parts, "</svg>\n"])
