"""Would it have been right? Each backtest calls the function that forecasts."""
