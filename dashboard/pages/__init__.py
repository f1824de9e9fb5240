import interplay.dashboard.display  # noqa: F401  (mends Bokeh's output_notebook, which importing Panel breaks)
