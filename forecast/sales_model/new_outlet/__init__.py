"""How many will come to a new outlet, before it opens and once it trades?"""
