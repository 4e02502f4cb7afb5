-- Who owns what in a small game: unique items, a counted banner, and traced quests.
.load copyext

CREATE VIRTUAL TABLE item USING pool(name TEXT, lifetime = unique);
CREATE VIRTUAL TABLE banner USING pool(motto TEXT, lifetime = counted);
CREATE VIRTUAL TABLE quest USING pool(goal TEXT, next REF quest, lifetime = traced);
CREATE VIRTUAL TABLE npc USING pool(
  name TEXT, left_hand REF item, right_hand REF item, bag REF item[], banner REF banner, quest REF quest);

INSERT INTO item(name) VALUES ('axe'), ('shield'), ('gem');
INSERT INTO banner(motto) VALUES ('Onward');
INSERT INTO quest(goal) VALUES ('go there'), ('come back');
UPDATE quest SET next = (SELECT ref FROM quest AS other WHERE other.ref <> quest.ref);
INSERT INTO npc(name, banner) SELECT column1, ref FROM (VALUES ('orc'), ('elf')), banner;

-- Refs in an ordinary table hold nothing. They only give the objects names for this script.
CREATE TEMP TABLE the AS SELECT
  (SELECT ref FROM npc WHERE name = 'orc') AS orc, (SELECT ref FROM npc WHERE name = 'elf') AS elf,
  (SELECT ref FROM item WHERE name = 'axe') AS axe, (SELECT ref FROM item WHERE name = 'shield') AS shield,
  (SELECT ref FROM item WHERE name = 'gem') AS gem;
CREATE TEMP VIEW gear AS
  SELECT name, pool_get(left_hand, 'name'), pool_get(right_hand, 'name'), json_array_length(bag) FROM npc;
UPDATE npc SET left_hand = shield, right_hand = axe, bag = json_array(gem), quest = (SELECT min(ref) FROM quest)
  FROM the WHERE ref = orc;

.print -- A unique item cannot be in two bags, but it can go from one to the other.
SELECT pool_insert(elf, 'bag', gem) FROM the;
SELECT 'handed to', pool_get(pool_insert(elf, 'bag', pool_take(orc, 'bag', gem)), 'name') FROM the;

.print -- Swapping hands: each stays unreadable from its consume to its write.
BEGIN;
CREATE TEMP TABLE held AS
  SELECT pool_consume(orc, 'left_hand') AS was_left, pool_consume(orc, 'right_hand') AS was_right FROM the;
UPDATE npc SET left_hand = (SELECT was_right FROM held) WHERE name = 'orc';
SELECT pool, field, kind FROM pool_accesses;
UPDATE npc SET right_hand = (SELECT was_left FROM held) WHERE name = 'orc';
COMMIT;
SELECT * FROM gear;

.print -- Nobody is despawned while the orc is borrowed.
BEGIN;
SELECT 'borrowed', pool_get(pool_borrow(orc), 'name') FROM the;
DELETE FROM npc WHERE name = 'elf';
COMMIT;

.print -- The orc takes its items with it. The banner has another holder, and the quests wait.
DELETE FROM npc WHERE name = 'orc';
SELECT name FROM item;
SELECT motto, pool_holders(ref) FROM banner;
SELECT 'collected', pool_collect();
