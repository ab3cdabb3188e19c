"""Records the calls and lines of each test for tracesift: run `pytest --tracesift`."""
