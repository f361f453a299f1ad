"""Jobs that never end, for a real worker to run."""


def spin(job):
    while True:
        pass


def hold_the_gil(job):
    return sum(range(10**15))
