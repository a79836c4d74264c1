"""Train a dependency parser, and adapt it to text that has no trees."""
