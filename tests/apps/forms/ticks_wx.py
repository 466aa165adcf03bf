"""A list of check boxes and an entry with completions, in wxWidgets. The list logs `set`."""

import wx
from contract import log

app = wx.App()
panel = wx.Panel(frame := wx.Frame(None, title="ticks", size=(400, 400)))
ticks = wx.CheckListBox(panel, choices=["Milk", "Tea"], size=(200, 80))
ticks.Bind(wx.EVT_CHECKLISTBOX, lambda _: log("set", name="ticks", value=ticks.GetCheckedStrings()))
fruit = wx.TextCtrl(panel, pos=(0, 100), size=(200, 30))
fruit.AutoComplete(["Apple", "Apple pie", "Apricot"])
frame.Show()
app.MainLoop()
