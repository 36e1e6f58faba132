# The tutorial's trip, moved and renamed with the aliases that the page's table gives.
import subprocess
import sys

from sagadsl import Saga, recover, saga, step


@saga(name="journey", aliases=["trips.Trip"])
class Journey(Saga):
    @step(aliases=["flight"])
    def plane(self): ...

    @plane.compensate
    def cancel_plane(self): ...


subprocess.run([sys.executable, "crash.py"])
assert recover().recovered == ["rome-1"]
