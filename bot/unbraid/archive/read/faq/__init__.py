"""The questions that keep coming back, worked out from what one reader may see."""
