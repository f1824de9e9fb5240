"""What every live page shares: running, playing, controls, links, lessons and replay."""
