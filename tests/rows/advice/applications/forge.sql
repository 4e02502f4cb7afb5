-- A code forge: integer ids, shortened names, roles, and numbers that count within a repository.
CREATE TABLE user(id INTEGER PRIMARY KEY, lower_name TEXT UNIQUE, num_repos INT, num_stars INT);
CREATE TABLE repository(id INTEGER PRIMARY KEY, owner_id INT REFERENCES user, lower_name TEXT NOT NULL,
  num_issues INT, num_milestones INT, is_fork INT, size INT, UNIQUE(owner_id, lower_name));
CREATE TABLE milestone(id INTEGER PRIMARY KEY, repo_id INT REFERENCES repository, name TEXT, completeness INT);
CREATE TABLE label(id INTEGER PRIMARY KEY, repo_id INT REFERENCES repository, name TEXT, num_issues INT);
CREATE TABLE issue(id INTEGER PRIMARY KEY, repo_id INT REFERENCES repository, "index" INT,
  poster_id INT REFERENCES user, original_author_id INT, milestone_id INT REFERENCES milestone, priority INT,
  num_comments INT, UNIQUE(repo_id, "index"));
CREATE TABLE issue_label(id INTEGER PRIMARY KEY, issue_id INT REFERENCES issue, label_id INT REFERENCES label,
  UNIQUE(issue_id, label_id));
CREATE TABLE comment(id INTEGER PRIMARY KEY, type INT, poster_id INT REFERENCES user, issue_id INT REFERENCES issue,
  old_milestone_id INT REFERENCES milestone, line INT, content TEXT);
CREATE TABLE attachment(id INTEGER PRIMARY KEY, uuid TEXT UNIQUE, issue_id INT REFERENCES issue,
  comment_id INT REFERENCES comment, download_count INT);
CREATE TABLE star(id INTEGER PRIMARY KEY, uid INT REFERENCES user, repo_id INT REFERENCES repository,
  UNIQUE(uid, repo_id));
INSERT INTO user VALUES (1, 'ann', 1, 1), (2, 'bob', 1, 2);
INSERT INTO repository VALUES (1, 1, 'tools', 2, 1, 0, 2), (2, 2, 'site', 1, 1, 0, 1);
INSERT INTO milestone VALUES (1, 1, 'v1', 1), (2, 2, 'v1', 2);
INSERT INTO label VALUES (1, 1, 'bug', 1), (2, 1, 'idea', 1), (3, 2, 'bug', 1);
INSERT INTO issue VALUES (1, 1, 1, 1, 88121, 1, 1, 2), (2, 2, 1, 1, NULL, 2, 2, 1), (3, 1, 2, 2, NULL, NULL, 1, 0);
INSERT INTO issue_label VALUES (1, 1, 1), (2, 3, 2), (3, 2, 3);
INSERT INTO comment VALUES (1, 1, 2, 1, NULL, 2, 'why'), (2, 2, 1, 1, 1, 1, ''), (3, 1, 2, 2, NULL, 3, 'done');
INSERT INTO attachment VALUES (1, '6f1b0c52-8a44-4c1e-9a57-0d3e5b7c9f21', 1, 1, 2),
  (2, 'c2d94e07-31b6-4f88-b0aa-7e5f1a2c3d40', 3, NULL, 1), (3, '0a7e3b91-5c2d-4e6f-8b1a-9d4c7e2f5a63', 2, 3, 1);
INSERT INTO star VALUES (1, 2, 1), (2, 2, 2), (3, 1, 2);
