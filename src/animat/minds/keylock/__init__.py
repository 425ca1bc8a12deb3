"""The key-lock mind: sensors make keys, keys open locks, and the most attractive executable fires."""
