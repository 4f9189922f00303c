"""How many will come to an outlet that is yet to open, or has just opened?"""
