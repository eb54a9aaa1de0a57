"""The bar chart of the README, as SVG."""

from collections.abc import Mapping

WIDTH, LEFT, BAR, ROW = 400, 85, 255, 26


def draw(title: str, panels: Mapping[str, Mapping[str, float]]) -> str:
    """Bars for millions of grids a second, the fastest first. Each panel has its own scale."""
    height = 76 + ROW * max(map(len, panels.values()))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH * len(panels)}" height="{height}"'
        ' font-family="sans-serif" font-size="14" fill="#222">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="10" y="24" font-weight="bold">{title}</text>',
    ]
    for panel, (caption, rates) in enumerate(panels.items()):
        left = WIDTH * panel + LEFT
        parts.append(f'<text x="{left}" y="54">{caption}</text>')
        for row, (name, rate) in enumerate(sorted(rates.items(), key=lambda item: -item[1])):
            top, width = 66 + ROW * row, BAR * rate / max(rates.values())
            colour = "#1a7f5a" if name == "gridscan" else "#9aa4ad"
            parts += [
                f'<text x="{left - 8}" y="{top + 14}" text-anchor="end">{name}</text>',
                f'<rect x="{left}" y="{top}" width="{width:.1f}" height="18" fill="{colour}"/>',
                f'<text x="{left + width + 6:.1f}" y="{top + 14}">{rate:,.0f}</text>',
            ]
    return "\n".join([*parts, "</svg>\n"])
