"""A list in wxWidgets, which draws its rows and describes none."""

import wx

app, frame = wx.App(), wx.Frame(None, title="list", size=(400, 320))
panel = wx.Panel(frame)
fruit = wx.ListCtrl(panel, style=wx.LC_REPORT, size=(300, 150))
fruit.InsertColumn(0, "Fruit")
for name in ("Apple", "Banana"):
    fruit.Append([name])
wx.Button(panel, label="Eat", pos=(0, 160)).Bind(wx.EVT_BUTTON, lambda _: fruit.DeleteItem(0))
frame.Show()
app.MainLoop()
