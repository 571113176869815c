"""Makes the shipped model: `python -m iterata.learn.series.training`."""
