"""A game that asks 30 times a second what is held, and never looks at an event.

Usage: game.py LOG [still|locked]. It logs each button and key that has gone down, and with `locked` how far
the locked pointer has moved. A still game draws only once.
"""

import sys

import pygame

log, mode = open(sys.argv[1], "a", buffering=1), sys.argv[2:]  # noqa: SIM115
pygame.display.init()
screen, clock, before = pygame.display.set_mode((400, 300)), pygame.time.Clock(), set()
pygame.display.flip()
if mode == ["locked"]:
    pygame.mouse.set_visible(False)
    pygame.event.set_grab(True)
while True:
    pygame.event.pump()
    pygame.event.clear(pump=False)
    keys = pygame.key.get_pressed()
    held = {key for key in "wasd" if keys[ord(key)]} | ({"click"} if pygame.mouse.get_pressed()[0] else set())
    for name in held - before:
        print(name, file=log)
    before = held
    if mode == ["locked"] and any(moved := pygame.mouse.get_rel()):
        print(*moved, sep=",", file=log)
    if mode != ["still"]:
        screen.fill("navy")
        pygame.display.flip()
    clock.tick(30)
