"""How each toolkit departs from a well-behaved one. base.py has the defaults, and detector.py picks."""
