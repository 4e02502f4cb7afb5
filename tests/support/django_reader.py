"""Prints a course of django.sqlite as Django's ORM reads it: FILE SLUG ORG."""
import sys
import types

import django
from django.conf import settings
from django.db import connection, models

# Django finds a content type's model through an installed app.
sys.modules["shop"] = types.ModuleType("shop")
sys.modules["shop"].__path__ = [sys.path[0]]
settings.configure(
    DATABASES={
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": sys.argv[1],
        }
    },
    INSTALLED_APPS=["django.contrib.contenttypes", "shop"],
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
)
django.setup()

# These can be imported only after the setup.
from django.contrib.contenttypes import fields  # noqa: E402
from django.contrib.contenttypes.models import ContentType  # noqa: E402


class Shop(models.Model):
    class Meta:
        abstract = True
        app_label = "shop"


class Attached(Shop):
    content_type = models.ForeignKey(ContentType, models.CASCADE)
    object_id = models.IntegerField()
    content_object = fields.GenericForeignKey()

    class Meta(Shop.Meta):
        abstract = True


class Tag(Shop):
    name = models.TextField()

    class Meta(Shop.Meta):
        db_table = "taggit_tag"


class TaggedItem(Attached):
    tag = models.ForeignKey(Tag, models.CASCADE)

    class Meta(Shop.Meta):
        db_table = "taggit_taggeditem"


class Note(Attached):
    text = models.TextField()


class Org(Shop):
    slug = models.SlugField()


class Course(Shop):
    org = models.ForeignKey(Org, models.CASCADE)
    slug = models.SlugField()
    uid = models.UUIDField()
    created = models.DateTimeField()
    config = models.JSONField()
    start = models.ForeignKey("Item", models.SET_NULL, null=True)
    tagged = fields.GenericRelation(TaggedItem)


class Section(Shop):
    course = models.ForeignKey(Course, models.CASCADE)
    title = models.TextField()
    lft = models.IntegerField()
    rght = models.IntegerField()
    tree_id = models.IntegerField()


class Wiki(Shop):
    course = models.ForeignKey(Course, models.CASCADE)
    path = models.TextField()
    title = models.TextField()


class Item(Shop):
    section = models.ForeignKey(Section, models.CASCADE)
    title = models.TextField()
    requires = models.ManyToManyField("self", symmetrical=False)
    notes = fields.GenericRelation(Note)


class Quiz(Item):
    pass_mark = models.IntegerField()

    class Meta:
        app_label = "shop"


class Question(Shop):
    quiz = models.ForeignKey(Quiz, models.CASCADE)
    text = models.TextField()


def show(label, values):
    print(label, *values)


def placed(item):
    return f"{item.section.course.slug}/{item.section.title}/{item.title}"


connection.check_constraints()
course = Course.objects.get(slug=sys.argv[2], org__slug=sys.argv[3])
show("uid", [f"version {course.uid.version}"])
show("start", [placed(course.start)])
featured = (Item.objects.get(pk=pk) for pk in course.config["featured"])
show("featured", map(placed, featured))
show("tags", (each.tag.name for each in course.tagged.order_by("tag__name")))
# A subtree, as django-mptt and django-treebeard find it.
top = course.section_set.get(lft=1)
below = Section.objects.filter(
    tree_id=top.tree_id, lft__gte=top.lft, rght__lte=top.rght
)
show("sections", (each.title for each in below.order_by("lft")))
home = course.wiki_set.earliest("path")
pages = Wiki.objects.filter(path__startswith=home.path)
show("wiki", (each.title for each in pages.order_by("path")))
items = Item.objects.filter(section__course=course)
for note in Note.objects.filter(pk__in=items.values("notes")):
    show("note", [note.text, placed(note.content_object)])
for quiz in Quiz.objects.filter(section__course=course):
    questions = (each.text for each in quiz.question_set.all())
    show("quiz", [placed(quiz), quiz.pass_mark, *questions])
    show("requires", map(placed, quiz.requires.all()))
