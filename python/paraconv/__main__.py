"""`python -m paraconv` says where the ParaView plugin lies, and how to load it."""

from . import __version__, c

PATH = c.FOLDER.absolute() / "plugin" / "ParaConv.py"

print(f"""ParaConv {__version__}. Its plugin for ParaView 5.11 or later is

    {PATH}

In the GUI: Tools > Manage Plugins > Load New, with the file type *.py.
In a script: LoadPlugin({str(PATH)!r}, ns=globals())

Debian 12's ParaView loads Python plugins only after this line, in the script or the Python Shell:

    import inspect; inspect.getargspec = inspect.getfullargspec""")
