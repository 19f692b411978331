"""The HTML report of a run. Only `charts` and `page` load the plotting library."""
