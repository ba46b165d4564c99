"""What models are written with: lanes of vehicles, vectors, and the compiler behind them."""
