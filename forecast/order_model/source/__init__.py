"""What the existing city's records say: item totals, baskets and today's prices."""
