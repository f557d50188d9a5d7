import inflection


def label(name):
    return inflection.titleize(name)
