"""One model of sales through time, for outlets that exist, are planned, or have just opened."""
