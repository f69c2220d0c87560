"""Classical n-gram modelling: training, scoring and generation."""
