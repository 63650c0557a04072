"""Tables and figures, and the formats that they are written in."""
