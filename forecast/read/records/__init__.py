"""Tables that are not orders: menus, mixes, plans, sites, events and totals."""
