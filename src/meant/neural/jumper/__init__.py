"""Trains Jumper (Liu et al. 2018), which learns when to stop reading from final labels alone."""
