<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>{{ id }}</id>
  <title type="text">{{ title }}</title>
  <updated>{{ iso(updated) }}</updated>
  <author><name>{{ author }}</name></author>
  <link rel="self" type="application/atom+xml" href="{{ address }}"/>
  <link rel="alternate" type="text/html" href="{{ page }}"/>
  <generator>unbraid</generator>
  {% for entry in entries %}
  <entry>
    <id>{{ entry.id }}</id>
    <title type="text">{{ entry.title }}</title>
    <link rel="alternate" type="text/html" href="{{ entry.link }}"/>
    <updated>{{ iso(entry.at) }}</updated>
    <content type="html">{{ entry.html|forceescape }}</content>
  </entry>
  {% endfor %}
</feed>
