import inflection
import six


def label(name):
    return inflection.titleize(name)


def shout(name):
    withFixMarker = label(name) + six.u("!")
    return withFixMarker
