"""Speed against size, where a cliff would show."""

from collections import defaultdict

from matplotlib.figure import Figure

from bench.race import PEER

# By the start of the jobs' names: a panel's title, and what the size is.
PANELS = {
    ("batch means",): ("Batch means, against Numba's product form", "chances in a row"),
    ("one mean",): ("One mean, against Numba multiplying by 1/p", "chances"),
    ("fair gambler",): ("Fair gambler, against a bit a bet", "mean bets in a game"),
    ("biased", "boards", "decks"): ("Other games, against Numba on SFC64", "mean draws in a game"),
    ("cdf of every",): ("Every turn's cdf, against a Numba step loop", "chances"),
}


def draw(jobs, machine, path):
    figure = Figure(figsize=(12, 12), layout="constrained")
    figure.suptitle(f"Times faster than the peer: {machine}, one thread")
    for number, (starts, (title, across)) in enumerate(PANELS.items()):
        ax = figure.add_subplot(3, 2, (1, 2) if number == 0 else number + 2)
        curves = defaultdict(list)
        for job, points in jobs.items():
            for _, info, ratios in points:
                if info["series"] and job.startswith(starts):
                    curves[info["series"]].append((info["size"], ratios[PEER]))
        for index, (series, curve) in enumerate(curves.items()):
            ax.loglog(
                *zip(*sorted(curve), strict=True), marker="os^"[index % 3], ms=4, label=series
            )
        ax.axhline(1, color="black", linewidth=0.8)
        ax.set(title=title, xlabel=across, ylabel="times faster")
        low, high = ax.get_ylim()
        ticks = [tick for tick in (0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200) if low <= tick <= high]
        ax.set_yticks(ticks, [f"{tick:g}x" for tick in ticks])
        ax.set_yticks([], minor=True)
        if len(curves) > 1:
            beside = {"loc": "upper left", "bbox_to_anchor": (0, -0.2), "ncols": 3}
            ax.legend(fontsize="small", frameon=number > 0, **beside if number == 0 else {})
    figure.savefig(path, dpi=85)
