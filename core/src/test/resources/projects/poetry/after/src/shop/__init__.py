import inflection


def label(name):
    return inflection.titleize(name)


def shout(name):
    withFixMarker = label(name) + "!"
    return withFixMarker
