"""The widget layer with no seat, for an app that the person started.

`desktop` finds its window, and `app` describes its windows as a seat would. `access` and `reading` give the
widget layer those in place of a seat's, with no pixels. `actions` and `choosing` have the toolkit do what it
can do itself. `serving` takes the requests, and refuses all others.
"""
