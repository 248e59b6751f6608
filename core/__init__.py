"""Small pieces that every layer uses. Nothing here imports another part of Chartside."""
