"""File formats, sampling, statistics, reports and discovery. Never imports Django."""
